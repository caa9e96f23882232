#!/usr/bin/env bash
# Writes one small picture in each kind of PNG and JPEG, with ImageMagick.
set -euo pipefail
cd "$(dirname "$0")"

write() { convert -seed 1 -size 37x27 plasma: -depth 8 -strip "$@"; }
fading=(-alpha set -channel A -fx i/w +channel)

write PNG24:rgb.png
write -interlace PNG PNG24:interlaced.png
write -colors 16 PNG8:palette.png
write "${fading[@]}" PNG32:rgba.png
write "${fading[@]}" -colorspace Gray -define png:color-type=4 grey_alpha.png
write -depth 16 -blur 0x1 PNG48:wide.png
write -sampling-factor 2x2 subsampled.jpg
write -sampling-factor 1x1 full.jpg
write -resize 48x32! -sampling-factor 2x2 -interlace JPEG progressive.jpg
write -colorspace Gray grey.jpg
write -colorspace CMYK cmyk.jpg
