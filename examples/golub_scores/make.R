# Writes the files of this folder and of ../golub. Needs the R packages multtest and limma.
suppressMessages({library(multtest); library(limma)})
data(golub)
condition <- ifelse(golub.cl == 0, "ALL", "AML")
colnames(golub) <- paste0(condition, "_", seq_along(condition))
genes <- data.frame(probe = golub.gnames[, 3], description = trimws(golub.gnames[, 2]))
write.csv(cbind(genes, golub), gzfile("../golub/expression.csv.gz"), row.names = FALSE)
write.csv(data.frame(sample = colnames(golub), condition), "../golub/samples.csv", row.names = FALSE, quote = FALSE)

tools <- function(aml) {
  fit <- eBayes(lmFit(golub, cbind(1, aml)))
  wilcoxon <- apply(golub, 1, function(x) wilcox.test(x[aml], x[!aml], exact = FALSE)$p.value)
  signif(data.frame(limma_p = fit$p.value[, 2], wilcoxon_p = wilcoxon, abs_change = abs(fit$coefficients[, 2])), 4)
}
write.csv(cbind(genes, tools(condition == "AML")), gzfile("scores.csv.gz"), row.names = FALSE)
set.seed(0)
null <- lapply(1:10, function(run) cbind(sample = run, tools(sample(condition) == "AML")))
write.csv(do.call(rbind, null), gzfile("null_scores.csv.gz"), row.names = FALSE)
