"""Opinion dynamics, conformity, debiasing and sampling. No Django here."""
