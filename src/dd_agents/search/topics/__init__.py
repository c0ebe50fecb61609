"""Clause topics: which passages are about change of control, say, in whatever words.

When a document is stored:

nature       its languages, and whether it is worded as contracts are
features     what the model sees of a sentence
model        the trained weights, and a sentence's score for each topic
scoring      the document's best passages for each topic, which the store keeps

When someone asks:

vocabulary   the topics, built in and the user's own; `asking` tells which of them a query is about
finding      the passages on a topic, by their stored scores and by the topic's terms
reliability  how often that misses, in plain words

`files` names what is in `data/`. scripts/train_topics.py makes the weights.
"""
