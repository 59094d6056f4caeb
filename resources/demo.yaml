# The `demo` target. Its survey is simulated, so it needs no network.
data: {simulated: 12000, seed: 0}
credit: Simulated by skysieve. These are not real stars.
target: class
positive: variable
features: [g-r, u-g, r-i, i-z]
names: {variable: variable stars, g-r: g − r (mag), u-g: u − g (mag), r-i: r − i (mag), i-z: i − z (mag)}
n_features: [1, 2, 3, 4]
models:
  lda: {}
  gmm_bayes: {n_components: [1, 3]}
  knn: {n_neighbors: [5, 20]}
  tree: {max_depth: [3, 6]}
  ensemble: {}
