//! Label sets and the texts of both prompt layers.
