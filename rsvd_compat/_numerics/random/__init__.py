"""R's default random number generators."""
