"""The claims of Ozpınar and Serengil (2026), and of their 2024 preprint on LightPHE."""
