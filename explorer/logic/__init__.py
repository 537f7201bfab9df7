"""Formula, CNF, SDD and circuit, and the compilers between them."""
