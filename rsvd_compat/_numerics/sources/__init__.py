"""How a matrix is read: in pieces that run side by side, wherever it is held."""
