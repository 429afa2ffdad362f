"""All the settings taken together: checking them, and writing their page of the manual."""
