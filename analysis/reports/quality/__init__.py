"""Reports on claims. Each `*_report` function writes its tables and a report.html to a folder."""
