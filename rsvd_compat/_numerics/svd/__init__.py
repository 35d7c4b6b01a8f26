"""The singular value decomposition, by routes that all give the signs of LAPACK's `gesdd`."""
