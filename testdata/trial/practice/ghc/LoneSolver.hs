-- Healthy: a long loop that does not allocate, with nobody waiting.
import Work

main :: IO ()
main = label "solver" >> forM_ [1, 2] (print . spin 200000000)
