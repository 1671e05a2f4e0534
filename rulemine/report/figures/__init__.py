"""The report's figures: `canvas` holds their one design, and each other module draws one part of the report."""
