"""Each arrow of the pipeline, taken step by step for the open model. Plain data, which the window and exports show."""
