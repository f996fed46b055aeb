"""The HTML report: figures from the store, drawn as one page that needs nothing else."""
