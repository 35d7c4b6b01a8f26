"""R's data model: matrices with names, list results, printing, formulas and errors."""
