"""The whole benchmark: a plan of jobs, their runs, the figures in those, and reports of them."""
