"""Figures in text that repeat a field, or follow from one."""
