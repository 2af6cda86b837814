"""A loaded robot against MuJoCo's own compile of its file, so that no difference is silent."""
