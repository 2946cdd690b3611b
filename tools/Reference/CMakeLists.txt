tensorc_library(TensorcReference USES tensorc Threads::Threads)
