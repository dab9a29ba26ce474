"""The claims of Ozpınar and Serengil (2026), and of their 2024 preprint on LightPHE."""

from phe_carbon.studies.common.claims import Claim
from phe_carbon.studies.main_paper.claims.carbon import carbon_claims, sensitivity_claims
from phe_carbon.studies.main_paper.claims.schemes import scheme_claims


def main_paper_claims() -> list[Claim]:
    """Those that need no timing of ours."""
    return carbon_claims() + sensitivity_claims() + scheme_claims()
