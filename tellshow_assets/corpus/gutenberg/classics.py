"""Well-known English novels to start a study with. A serial is dated by its first instalment."""

from typing import NamedTuple


class Classic(NamedTuple):
    """A novel under its Project Gutenberg number."""

    id: int
    title: str
    author: str
    year: int  # of first publication, which Project Gutenberg doesn't record


CLASSICS = (
    Classic(161, "Sense and Sensibility", "Jane Austen", 1811),
    Classic(1342, "Pride and Prejudice", "Jane Austen", 1813),
    Classic(158, "Emma", "Jane Austen", 1815),
    Classic(105, "Persuasion", "Jane Austen", 1817),
    Classic(84, "Frankenstein", "Mary Shelley", 1818),
    Classic(730, "Oliver Twist", "Charles Dickens", 1837),
    Classic(768, "Wuthering Heights", "Emily Brontë", 1847),
    Classic(1260, "Jane Eyre", "Charlotte Brontë", 1847),
    Classic(25344, "The Scarlet Letter", "Nathaniel Hawthorne", 1850),
    Classic(203, "Uncle Tom’s Cabin", "Harriet Beecher Stowe", 1851),
    Classic(2701, "Moby-Dick", "Herman Melville", 1851),
    Classic(98, "A Tale of Two Cities", "Charles Dickens", 1859),
    Classic(1400, "Great Expectations", "Charles Dickens", 1860),
    Classic(550, "Silas Marner", "George Eliot", 1861),
    Classic(11, "Alice’s Adventures in Wonderland", "Lewis Carroll", 1865),
    Classic(514, "Little Women", "Louisa May Alcott", 1868),
    Classic(145, "Middlemarch", "George Eliot", 1871),
    Classic(74, "The Adventures of Tom Sawyer", "Mark Twain", 1876),
    Classic(120, "Treasure Island", "Robert Louis Stevenson", 1881),
    Classic(76, "Adventures of Huckleberry Finn", "Mark Twain", 1884),
    Classic(43, "The Strange Case of Dr. Jekyll and Mr. Hyde", "Robert Louis Stevenson", 1886),
    Classic(174, "The Picture of Dorian Gray", "Oscar Wilde", 1890),
    Classic(110, "Tess of the d’Urbervilles", "Thomas Hardy", 1891),
    Classic(35, "The Time Machine", "H. G. Wells", 1895),
    Classic(345, "Dracula", "Bram Stoker", 1897),
    Classic(219, "Heart of Darkness", "Joseph Conrad", 1899),
    Classic(215, "The Call of the Wild", "Jack London", 1903),
    Classic(45, "Anne of Green Gables", "Lucy Maud Montgomery", 1908),
    Classic(2641, "A Room with a View", "E. M. Forster", 1908),
    Classic(541, "The Age of Innocence", "Edith Wharton", 1920),
    Classic(64317, "The Great Gatsby", "F. Scott Fitzgerald", 1925),
)
