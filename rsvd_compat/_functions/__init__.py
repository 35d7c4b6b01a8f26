"""One module for each R function, with its result class and its methods."""
