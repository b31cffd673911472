"""Instruments that take pictures."""

DRIVERS = {
    "opencv": "drivers.cameras.opencv:OpenCvCamera",
    "pictures": "drivers.cameras.pictures:StoredPictures",
}
