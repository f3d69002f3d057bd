"""The Streamlit side: the visitor's workspace, jobs, controls and components."""
