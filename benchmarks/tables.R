# Writes the numeric columns of every complete table in datasets, MASS and ISLR, for signs.py.
# Usage: tables.R FOLDER. A file holds the number of rows, and then the values by column.
folder <- commandArgs(trailingOnly = TRUE)
for (package in c("datasets", "MASS", "ISLR")) {
  for (name in sub(" .*", "", data(package = package)$results[, "Item"])) {
    table <- getExportedValue(package, name)
    if (is.data.frame(table)) table <- as.matrix(Filter(is.numeric, as.list(table)) |> data.frame())
    if (is.matrix(table) && is.numeric(table) && min(dim(table)) > 1 && all(is.finite(table))) {
      writeBin(c(nrow(table), as.double(table)), file.path(folder, paste0(package, "::", name)))
    }
  }
}
