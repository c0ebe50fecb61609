"""Archives. They have members and no pages; the limits that they share are in `packages.unpack_limits`.

reader      picks the module for the format; signed files are in `packages.pkcs7`
zip         zip, with its encryption and rarer compression methods
seven_zip   7z, by py7zr
tar         tar, and gzip, bzip2, xz and Zstandard around a tar or a single file
"""
