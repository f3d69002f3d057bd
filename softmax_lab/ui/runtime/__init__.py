"""What the pages run on: workspaces, tabs, state, jobs, downloads and the web server. See docs/pages.md."""
