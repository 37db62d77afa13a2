template:
  bootstrap: 5

reference:
  - title: Start here
    contents: [occam-package, policies]
  - title: Discover features
    contents: [discover_features, rank_interactions]
  - title: Engineer features
    contents:
      [audit_variables, starts_with("feat_"), step_features, group_summary, starts_with("text_")]
  - title: Reduce
    contents: [fit_pca, fit_mds, fit_nmf, fit_lsi, choose_rank, starts_with("component_")]
  - title: Cluster
    contents:
      [fit_kmeans, fit_pam, fit_hclust, fit_regions, choose_k, starts_with("cluster_"),
       starts_with("distance_")]
  - title: Predict
    contents: [fit_glm, fit_lda, fit_knn, fit_pcr, fit_ppr, back_transform]
  - title: Price
    contents: [rating_table, actual_expected, as_sql]
  - title: Select and validate
    contents: [starts_with("select_"), starts_with("score_"), starts_with("split_"), cross_validate]
  - title: Show the working
    contents: [workings, starts_with("work_"), starts_with("practice"), check_answer, quiz]
  - title: Plot, tidy and predict from a result
    contents: [scree, drop_training, occam_autoplot, contains(".occam_")]
