"""The parts on Sobol points, the time to an error, and gradients."""
