"""Marks that several test modules share."""

import platform

import pytest

needs_reference_arithmetic = pytest.mark.skipif(
    platform.machine() != "x86_64",
    reason="the reference R's last bits need x86's long double and a LAPACK built without FMA",
)
