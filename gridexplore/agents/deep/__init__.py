"""Neural agents. Importing their options does not load torch; building one does."""
