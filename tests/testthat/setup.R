# On a slow machine the bar would appear, and fail the tests that expect silence.
withr::local_options(cli.progress_show_after = Inf, .local_envir = teardown_env())

# Without one, loading recipes asks systemd for the time zone, and warns where there is none.
withr::local_envvar(TZ = "UTC", .local_envir = teardown_env())
