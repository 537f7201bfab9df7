"""All that the program says about a model, as blocks: derivations, homework, and what each stage and answer means."""
