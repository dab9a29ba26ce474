"""What the studies time. These modules run in workers, some of them on Python 3.10."""
