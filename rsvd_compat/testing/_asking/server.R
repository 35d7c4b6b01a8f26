# Answers requests with `driver` until standard input closes. Each is a line of hexadecimal digits,
# which passes unchanged through a container, a remote shell and Windows's text mode.
function(driver, marker) {
  Sys.setenv(LANGUAGE = "en")
  for (locale in c("C.UTF-8", "en_US.UTF-8")) {
    if (!l10n_info()$`UTF-8`) suppressWarnings(Sys.setlocale("LC_CTYPE", locale))
  }
  digits <- charToRaw("0123456789abcdef")
  worth <- match(0:255, as.integer(digits)) - 1L
  decode <- function(line) {
    halves <- worth[as.integer(charToRaw(line)) + 1L]
    as.raw(16L * halves[c(TRUE, FALSE)] + halves[c(FALSE, TRUE)])
  }
  encode <- function(bytes) {
    bytes <- as.integer(bytes)
    rawToChar(digits[rbind(bytes %/% 16L, bytes %% 16L) + 1L])
  }

  reply <- list()
  repeat {
    while (sink.number() > 0) sink()
    cat(marker, vapply(reply, encode, ""), "\n")
    flush(stdout())
    # Opened for each request, since the code may have closed all connections.
    input <- file("stdin")
    line <- readLines(input, 1)
    close(input)
    if (!length(line)) quit("no")
    reply <- driver(decode(line))
  }
}
