"""Fixed sizes of networks. They are kept apart so that memory can be estimated without loading PyTorch."""

FOURIER_FREQUENCIES = 128  # coordinates become a sine and a cosine for each
RND_OUTPUTS = 8  # the length of one of RND's target vectors
ICM_FEATURES = 8  # the length of φ(s)
DDPG_BUMPS = 12  # the Gaussian bumps along the dial that make up the critic
