"""The parts on Sobol points and gradients. Each is measured and published apart from all others."""
