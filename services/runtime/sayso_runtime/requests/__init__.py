"""Shows requests to their receivers, takes the decisions other than Accept, and tells everybody the end."""
