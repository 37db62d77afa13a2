# On a slow machine the bar would appear, and fail the tests that expect silence.
withr::local_options(cli.progress_show_after = Inf, .local_envir = teardown_env())
