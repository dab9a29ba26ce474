"""Ozpınar and Serengil (2026): the `phe` study's timings, and the paper's emission tables."""
