# Saves a wide range of objects in each format, beside a plain dump of their values as R's own
# methods give them. It needs Matrix, bit64, data.table, tibble, hms, zoo, irlba and jsonlite:
#   Rscript r_reference/rds/objects.R
suppressMessages(for (name in c("Matrix", "bit64", "irlba")) library(name, character.only = TRUE))
folder <- file.path("r_reference", "rds", "objects")
dir.create(folder, showWarnings = FALSE)
setwd(folder)
set.seed(1)

under <- function(options, value) {
  old <- options(options)
  on.exit(options(old))
  value
}
marked <- function(text, encoding) `Encoding<-`(text, encoding)
with_column <- function(column) `$<-`(data.frame(id = seq_len(NROW(column)) + 0), "x", column)
wrapped <- function(x) .Internal(wrap_meta(x, 0L, 0L))
d <- data.frame(a = c(2, 1, 5, 3, 9, 4), b = c(1, 4, 2, 8, 3, NA), s = letters[1:6])
m <- matrix(c(1, 0, 2, 0, 0, 3, 4, 0, 5, 0, 0, 6), 3, dimnames = list(letters[1:3], LETTERS[1:4]))
square <- `dimnames<-`(crossprod(m) + diag(4), list(NULL, LETTERS[1:4]))
sparse <- as(m, "CsparseMatrix")
symmetric <- forceSymmetric(as(as(square, "generalMatrix"), "CsparseMatrix"))
triplets <- function(kind, x) {
  new(kind, i = c(0L, 0L, 1L), j = c(1L, 1L, 0L), x = x, Dim = c(2L, 2L))
}
large_ids <- as.integer64(c("9007199254740993", "-9223372036854775807"))

# A function, so that each file gets vectors that R has not yet expanded.
objects <- function() list(
  rising = 1:10, falling = 10:1, falling_pair = 2:1, through_zero = 3:-3,
  largest_integers = 2147483645:2147483647, smallest_integers = -2147483645:-2147483647,
  rising_doubles = 3e9:(3e9 + 3), falling_doubles = (3e9 + 3):3e9,
  coerced_rising = as.numeric(1:4), coerced_falling = as.numeric(4:1),
  falling_matrix = `dim<-`(6:1, 2:3), falling_column = data.frame(a = 4:1, b = as.numeric(4:1)),
  sorted_up = sort(c(3, 1, 2)), sorted_down = sort(c(1L, 3L, 2L), decreasing = TRUE),
  wrapped = list(wrapped(c(TRUE, NA)), wrapped(c("b", NA)), wrapped(c(1i, 2)), wrapped(5:1),
                 wrapped(as.raw(1:2)), wrapped(list(1, "a")), wrapped(c(a = 1, b = 2))),
  integers_as_text = as.character(c(100000L, NA, -3L)), falling_as_text = as.character(3:1),
  doubles_as_text = as.character(c(1e5, 1 / 3, 0.1 + 0.2, 1e15, 1e15 + 2, 2^62, 1e-4, 123456.7, -0,
                                   NA, NaN, -Inf, 1e-300, 1 - 1e-16, 8.954932446663095e-12,
                                   9.383374204066204e-11)),
  fixed_text = under(list(scipen = 100), as.character(c(1e5, 1e-20 / 3, 1e22, 1e120))),
  scientific_text = under(list(scipen = -5), as.character(c(0, 1, 12))),
  decimal_comma = under(list(OutDec = ","), as.character(c(1.5, 2))),
  fixed_row_names = under(list(scipen = 100), `rownames<-`(diag(2), c(1e5, 2e5))),

  doubles = c(NA, NaN, Inf, -Inf, 0.1, 5e-324, .Machine$double.xmax), logicals = c(TRUE, NA, FALSE),
  integers = c(1L, NA), complex = c(1 + 2i, NA), raw = as.raw(c(0, 1, 255)), null = NULL,
  empty = list(logical(), integer(), numeric(), character(), raw(), list(), factor(), .Date(0[0])),
  utf8 = c("\u00e9", "\u4e2d", "\U0001f600", "", NA, "NA", "a b\\?\"'\n\t"),
  latin1 = marked(c("\x80 \x96", "\xe9\xff", "\x81"), "latin1"),
  latin1_names = setNames(1:2, marked(c("\x80", "\xfc"), "latin1")),
  named_text = c(a = "x", b = NA), one_named_text = c(a = "x"), text_matrix = `mode<-`(m, "character"),

  factor = factor(c("b", NA, "a"), c("b", "a", "unused")), ordered = ordered(c("lo", "hi")),
  named_factor = factor(c(p = "a", q = "b")), na_level = with_column(addNA(factor(c("a", NA)))),
  na_level_and_na = `is.na<-`(addNA(factor(c("a", NA, "a"))), 3),

  dates = as.Date(c("2020-02-29", NA, "1969-12-31")), integer_dates = .Date(c(1L, NA)),
  distant_dates = with_column(as.Date(c("0001-01-01", "9999-12-31", NA))),
  infinite_dates = with_column(.Date(c(0, Inf, -Inf, NA))), named_dates = .Date(c(a = 1, b = 2.5)),
  times = .POSIXct(c(1.6e9 + 0.1, -0.25, NA), "UTC"), infinite_times = .POSIXct(c(0, Inf)),
  distant_times = with_column(.POSIXct(c(253402300799, 1.6e9 + 0.5, -62135596800), "UTC")),
  zoned_times = with_column(as.POSIXct(c("2021-01-01 09:00", "2021-07-01 09:00"), "Asia/Tokyo")),
  durations = lapply(c("secs", "mins", "hours", "days", "weeks"), .difftime, xx = c(1.5, NA, -2)),
  duration_column = with_column(.difftime(c(2L, 3L), "days")),
  infinite_duration = .difftime(c(1, Inf), "mins"), clock = hms::hms(c(1, 30), c(2, 0), c(3, 0)),
  data_table_times = data.table::IDateTime(as.POSIXct("2020-01-02 03:04:05", "UTC") + 0:1),

  integer64 = as.integer64(c(3e9, -1, 0)), integer64_with_na = as.integer64(c(3e9, NA)),
  integer64_like_na = as.integer64(1954 - 2^32 * 1:2), large_integer64 = large_ids,
  large_integer64_with_na = with_column(c(large_ids, NA)),
  integer64_matrix = `dim<-`(as.integer64(3e9 + 1:4), c(2L, 2L)),
  from_fread = data.table::fread(text = "a,b,day\n3000000000,1,2020-01-01\n4000000001,2,2020-01-02"),
  deep_inside = list(a = list(b = list(with_column(I(as.integer64(c(3e9, 1)))), 3:1))),

  frame = d, head = head(d, 4), head_of_two = head(d, 2), without_na = na.omit(d), tail = tail(d, 2),
  reversed = d[6:1, ], no_rows = d[0, ], no_columns = d[0], one_row = head(USArrests, 1),
  tibble = head(tibble::as_tibble(d), 4), data_table = data.table::data.table(d, key = "s"),
  list_column = with_column(I(list(1:2, "a", NULL))), matrix_column = with_column(m),
  frame_column = with_column(data.frame(p = 1:2, q = factor(1:2))),
  array_column = with_column(array(1:8, c(2, 2, 2))), scaled_column = with_column(scale(1:3)),
  repeated_names = data.frame(a = 1:2, a = 3:4, check.names = FALSE),

  array = array(1:12, c(2, 3, 2), list(c("a", "b"), NULL, c("x", "y"))), table = Titanic,
  one_way_table = table(c("a", "b", "a")), text_array = array(letters[1:8], c(2, 2, 2)),
  list_matrix = matrix(list(1, "a", 2:3, NULL), 2, dimnames = list(c("p", "q"), NULL)),
  series = window(Nile, end = 1875), several_series = ts(unname(m), 2000, names = LETTERS[1:4]),
  dist = dist(m), partly_named = list(a = 1, 2, a = 3), pairlist = pairlist(a = 1, b = 2:1),

  dgC = sparse, dgR = as(sparse, "RsparseMatrix"), dgT = as(sparse, "TsparseMatrix"),
  unnamed_sparse = as(unname(m), "CsparseMatrix"), sparse_with_na = as(replace(m, 1, NA), "CsparseMatrix"),
  empty_sparse = Matrix(0, 2, 3, sparse = TRUE), lgC = sparse > 2, ngC = as(sparse, "nMatrix"),
  dsC = symmetric, lower_dsC = t(symmetric), dsT = as(symmetric, "TsparseMatrix"),
  dsR = as(symmetric, "RsparseMatrix"), lsC = symmetric > 9, dtC = triu(symmetric),
  unit_dtC = diagN2U(triu(symmetric, 1) + Diagonal(4)), ddi = Diagonal(x = c(2, 3)),
  identity = Diagonal(3), repeated_triplets = triplets("dgTMatrix", c(1, 2, 4)),
  repeated_logicals = triplets("lgTMatrix", c(TRUE, NA, NA)),
  dge = Matrix(m, sparse = FALSE), dsy = forceSymmetric(m[, 1:3], "L"), dtr = triu(square),
  dsp = pack(forceSymmetric(square)), lower_dtp = pack(tril(square)), dpo = crossprod(Matrix(m + 1)),

  t_test = t.test(d$a), lm = lm(a ~ b, d), hclust = hclust(dist(m)), kmeans = kmeans(d$a, 2),
  calls = expression(a + b * c, (a + b)^-2, f(x, `a b` = "c")[1, ], function(x, n = 2L) -x),
  built_calls = list(call("*", quote(a + b), quote(c / d)), call("^", -1, quote(a^b)), y ~ x | g),
  long_formula = reformulate(paste0("v", 1:1500)),

  closure = as.function(alist(x = , x), baseenv()), builtin = sum, environment = list2env(list(a = 1)),
  long_function = compiler::cmpfun(as.function(list(as.call(c(quote(`{`), 1:600))), globalenv())),
  package_function = stats::sd, namespace = asNamespace("stats"), s4 = getClass("NULL"),
  permutation = as(2:1, "pMatrix"), bits = bit::as.bit(c(TRUE, FALSE)), zoo = zoo::zoo(1:2, 3:4),
  broken_down_time = as.POSIXlt("2020-01-01", "UTC"), past_all_dates = .Date(1e300),
  unknown_column = with_column(zoo::as.yearmon(2020 + 0:1)), last = "still here"
)

refused <- function(x) {
  is.function(x) || is.environment(x) || identical(x, .Date(1e300)) ||
    inherits(x, c("classRepresentation", "pMatrix", "bit", "zoo", "POSIXlt", "yearmon"))
}
texts <- function(x) if (!is.null(x)) as.list(enc2utf8(as.character(x)))
digits <- function(x) ifelse(is.na(x) & !is.nan(x), NA, sprintf("%.17g", as.numeric(x)))

cells <- function(x) {
  if (is.factor(x)) return(ifelse(is.na(x), NA, paste0("level ", as.character(x))))
  if (is.integer64(x)) return(as.character(x))
  if (inherits(x, c("Date", "POSIXct"))) {
    time <- as.POSIXlt(as.POSIXct(x) + 5e-7, "UTC")  # Formatting cuts, so this makes it round.
    shown <- sprintf("%04d-%s", time$year + 1900L, format(time, "%m-%dT%H:%M:%OS6"))
    return(ifelse(is.finite(x), shown, digits(unclass(x))))
  }
  if (inherits(x, "ITime")) x <- .difftime(as.integer(x), "secs")
  if (inherits(x, "difftime")) {
    seconds <- as.numeric(x, units = "secs")
    return(ifelse(is.finite(seconds), paste(digits(seconds), "s"), digits(seconds)))
  }
  if (is.complex(x)) return(ifelse(is.na(x), NA, paste(digits(Re(x)), digits(Im(x)))))
  if (is.character(x)) x else digits(if (is.raw(x)) as.integer(x) else as.vector(x))
}

columns <- function(x) {
  if (!is.data.frame(x) && length(dim(x)) < 2) {
    return(list(if (refused(x)) rep(list(dump(x)), length(x)) else dump(x)$values))
  }
  if (!is.data.frame(x)) x <- as.data.frame(matrix(x, nrow(x)))
  c(list(), unlist(lapply(unname(as.list(x)), columns), recursive = FALSE))
}

dump <- function(x) {
  if (is.null(x)) return(NULL)
  if (refused(x)) return(list(refused = if (is.object(x)) class(x)[[1]] else typeof(x)))
  if (is.call(x) || is.name(x)) return(dump(gsub(" +", " ", deparse1(x))))
  if (is.data.frame(x)) {
    rows <- if (.row_names_info(x) > 0) rownames(x)
    spread <- do.call(data.frame, c(as.list(x), check.names = FALSE))
    return(list(rows = texts(rows), columns = columns(x), names = texts(names(spread))))
  }
  if (is(x, "Matrix")) x <- as.matrix(x)
  shape <- if (is.null(dim(x))) length(x) else dim(x)
  names <- if (is.null(dim(x))) list(names(x)) else dimnames(x)
  values <- if (is.recursive(x)) lapply(unname(as.list(unclass(x))), dump) else texts(cells(x))
  list(shape = as.list(unname(shape)), values = `attributes<-`(values, NULL),
       names = lapply(seq_along(shape), function(i) if (length(names[[i]])) texts(names[[i]])),
       levels = if (is.factor(x)) texts(c(is.ordered(x), sprintf("level %s", levels(x)))))
}

write <- function(file, ...) {
  set.seed(1)
  all <- objects()
  save(list = names(all), envir = list2env(all), file = file, ...)
}
for (kind in c("gzip", "bzip2", "xz", "zstd")) write(paste0(kind, ".RData"), compress = kind)
write("version-2.rda", version = 2)
# As text, R itself loses negative integer64 values, whose bytes are those of NaN.
negative <- c("integer64", "integer64_like_na", "large_integer64", "large_integer64_with_na")
serialized <- function(file, omit = NULL, ...) {
  set.seed(1)
  all <- objects()
  output <- xzfile(file, "wb")
  writeBin(serialize(all[setdiff(names(all), omit)], NULL, ...), output)
  close(output)
}
serialized("hexadecimal.rds", negative, ascii = NA)
serialized("little-endian.rds", xdr = FALSE)
suppressWarnings(save(list = character(), file = "empty.RData"))
some <- list2env(objects()[c("falling", "utf8", "raw", "frame", "dgC", "closure")])
save(list = names(some), envir = some, file = "text.RData", ascii = TRUE)
save(list = names(some), envir = some, file = "plain.RData", compress = FALSE)

set.seed(1)
json <- function(x, file) {
  jsonlite::write_json(x, file, auto_unbox = TRUE, null = "null", na = "null", digits = I(17))
}
dumped <- gzfile("dump.json.gz", "w")
json(lapply(objects(), dump), dumped)
close(dumped)

fits <- suppressWarnings(list(
  scaled = prcomp_irlba(USArrests, 2, scale. = TRUE),
  centred = prcomp_irlba(USArrests, 2),
  divided = prcomp_irlba(USArrests, 2, scale. = c(1, 20, 3, 4)),
  uncentred = prcomp_irlba(USArrests, 2, center = FALSE)
))
summaries <- lapply(fits, summary)
printed <- lapply(summaries, function(x) paste(capture.output(x), collapse = "\n"))
predicted <- lapply(fits[1:3], predict, USArrests)
save(fits, summaries, printed, predicted, file = "irlba.RData")
