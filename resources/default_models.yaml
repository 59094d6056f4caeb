# The models of a study that names none. Every budget is a count, so the results are the same on any machine.
classification:
  neural_net: {thin: true, n_networks: 3, batch_size: 128, weight_decay: 0.5}
  lightgbm:
    scale: augment
    thin: true
    extra_trees: true
    num_leaves: 14
    n_estimators: [150, 400]
    learning_rate: 0.06
    colsample_bytree: 0.6
    min_child_samples: 10
    max_bin: 127
  # The trees above suit smooth, slanted boundaries. These find sharp cuts, and pass over useless features.
  lightgbm_sharp:
    model: lightgbm
    thin: true
    num_leaves: 31
    n_estimators: [40, 100, 250]
    learning_rate: 0.1
    max_bin: 127
  extra_trees:
    scale: augment
    thin: true
    n_estimators: 80
    criterion: entropy
    min_samples_leaf: 3
    max_features: 0.4
    max_leaf_nodes: 4000
  gmm_bayes: {scale: robust, thin: true, n_components: auto, max_rows: 20000, reg_covar: 0.001}
  ensemble: {}
regression:
  neural_net: {n_networks: 3, batch_size: 128, weight_decay: 0.4}
  lightgbm:
    scale: augment
    extra_trees: true
    num_leaves: 20
    n_estimators: [200, 500]
    learning_rate: 0.06
    colsample_bytree: 0.6
    min_child_samples: 10
    max_bin: 127
  lightgbm_sharp: {model: lightgbm, num_leaves: 31, n_estimators: [40, 100, 250], learning_rate: 0.1, max_bin: 255}
  extra_trees: {scale: augment, n_estimators: 60, min_samples_leaf: 3, max_features: 0.7, max_leaf_nodes: 10000}
  kernel_ridge: {}
  ensemble: {}
redshift:
  density_net: {hidden_layer_sizes: [[64, 64, 64, 64]], n_networks: 4}
  # Whitened inputs find the colours among raw magnitudes.
  density_net_whitened: {model: density_net, scale: robust, hidden_layer_sizes: [[64, 64]], weight_decay: 0.4, noise: 0.1}
  extra_trees: {scale: augment, n_estimators: 40, min_samples_leaf: 3, max_features: 0.4, max_leaf_nodes: 10000}
  ensemble: {}
# These values replace those above on a small, wide table with gaps.
lean:
  neural_net: {hidden_layer_sizes: [[96, 96]], weight_decay: 0.7, n_steps: 700, noise: 0.3, balance: 0.5}
  lightgbm: {n_estimators: [100, 200], learning_rate: 0.09, num_leaves: 10, colsample_bytree: 0.25, max_bin: 31}
  lightgbm_sharp: {n_estimators: [30, 50, 80], num_leaves: 12, colsample_bytree: 0.5, max_bin: 63, min_child_samples: 10}
  extra_trees: {n_estimators: 50, max_features: 0.2, min_samples_leaf: 2}
