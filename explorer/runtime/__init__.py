"""How work is run: the stage graph, child processes, threads, numba and files. Nothing here knows about networks."""
