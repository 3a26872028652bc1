"""From features to candidates and labels: patterns, spatial rules, and learning both."""
