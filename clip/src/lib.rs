//! Embeds images and texts with a CLIP-family model.
