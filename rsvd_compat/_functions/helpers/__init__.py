"""What several R functions share. Nothing here is itself an R function."""
