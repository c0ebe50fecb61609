"""Read a page with GLM-OCR. The model gives no boxes and can make text up, so the cascade's reading checks it.

reader        1. run the cascade, and stream the model's answer for the upright page from Ollama, if it is wanted
loops         2. stop an answer that repeats itself; after step 4, drop the copies
merge         runs steps 3 to 5, and says what remains in doubt
answer        3. split the answer's Markdown into tokens, with `html_tables` for its tables and `latex` for its signs
match         4. pair those with the cascade's words, whose boxes they take
place         5. find room for the tokens that have no pair, and rule the model's tables
"""
