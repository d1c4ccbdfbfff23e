from crowdwise.settings import *  # noqa: F403
