"""The rating studies: the topic-word questionnaire of Schröter and Du, and the two studies of Lucy et al."""
