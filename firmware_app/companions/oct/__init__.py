"""OCT: retinal layers, their features, and the Bayesian radial basis function network."""
