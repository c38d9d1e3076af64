# Reads a task as doubles from standard input, then answers each request with a line of numbers:
# 0 asks for the validation curve, and k for the intercepts and weights at the k-th strength.
suppressMessages(library(glmnet))
options(warn = -1)
input <- file("stdin", "rb")
take <- function(count) readBin(input, "double", count)

task <- as.list(setNames(take(8), c("rows", "features", "outputs", "points", "classes", "scale", "ratio", "cores")))
x <- matrix(take(task$rows * task$features), task$rows)
y <- matrix(take(task$rows * task$outputs), task$rows)
folds <- take(task$rows)
strengths <- take(task$points)

# Returns (1 + features, points) in the units of x. A path that ends early keeps its last weights.
path <- function(x, y, strengths) {
  if (task$classes > 0) {
    spread <- 1
    fit <- glmnet(x, y, "binomial", lambda = 1 / (length(y) * strengths), standardize = task$scale == 1)
  } else {
    # glmnet scales the target, which would change the balance of the two penalties.
    spread <- sqrt(mean((y - mean(y))^2))
    total <- task$ratio / spread + 1 - task$ratio
    fit <- glmnet(x, y / spread, alpha = task$ratio / spread / total, lambda = strengths * total,
                  standardize = task$scale == 1)
  }
  spread * rbind(fit$a0, as.matrix(fit$beta))[, pmin(seq_along(strengths), length(fit$a0)), drop = FALSE]
}

refit <- function(point) sapply(seq_len(task$outputs), function(j) path(x, y[, j], strengths[1:point])[, point])

score_fold <- function(fold) {
  train <- x[folds != fold, ]
  test <- cbind(1, x[folds == fold, ])
  truth <- y[folds == fold, , drop = FALSE]
  predict_output <- function(j) {
    weights <- path(train, y[folds != fold, j], strengths)
    used <- rowSums(weights != 0) > 0
    test[, used, drop = FALSE] %*% weights[used, , drop = FALSE]
  }
  if (task$classes == 0) {
    r2 <- function(j) 1 - colSums((predict_output(j) - truth[, j])^2) / sum((truth[, j] - mean(truth[, j]))^2)
    return(rowMeans(sapply(seq_len(task$outputs), r2)))
  }
  values <- simplify2array(lapply(seq_len(task$outputs), predict_output))
  classify <- function(outputs) if (task$classes == 2) outputs > 0 else max.col(outputs, "first")
  labels <- classify(truth)
  apply(values, 2, function(outputs) mean(tapply(classify(outputs) == labels, labels, mean)))
}

# As in cv.glmnet, the refit is a whole path. Beside the folds, it keeps every core busy.
cross_validate <- function() {
  run <- function(fold) if (is.na(fold)) length(refit(task$points)) else score_fold(fold)
  rowMeans(simplify2array(parallel::mclapply(c(NA, unique(folds)), run, mc.cores = task$cores)[-1]))
}

while (length(request <- take(1))) {
  cat(sprintf("%.17g", if (request == 0) cross_validate() else refit(request)), "\n")
  flush(stdout())
}
