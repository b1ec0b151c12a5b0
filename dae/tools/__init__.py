"""One small adapter for each outside tool."""
