"""The wrappings that many formats share: zip, OLE and signatures, with their encryption and what is embedded in them.

`kinds` tells which format a zip or an OLE file is. `decrypt` takes any password off. A reader then opens the file with
`zip_package` or `ole_storage`, and `embedded_files` lists the files inside it.

    zip          zip_directory (what a zip holds, even a damaged one), zip_package (OOXML, ODF and EPUB parts, and
                 XML helpers), zip_writer
    OLE          ole_storage (streams), ole_properties (title, author and dates), ole_writer
    encryption   decrypt (Office), decrypt_agile, decrypt_odf, pkcs7 (signed files and mail)
    embedded     embedded_files finds the objects; ole_objects and odf_objects take the file out of one
    unpacking    compression (in bounded pieces), unpack_limits (against bombs), member_names
    damage       the guard that turns a parser's stumble over bad data into a ReadError
"""
