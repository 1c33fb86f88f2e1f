-- Healthy: other processes keep every processor busy while two threads do ordinary work.
import GHC.Conc (getNumProcessors)
import System.Environment
import System.Process
import Work

main :: IO ()
main = getArgs >>= \args -> if null args then service else crunch 4000
  where
    service = do
      self <- getExecutablePath
      count <- getNumProcessors
      neighbours <- replicateM count (spawnProcess self ["neighbour"])
      mapM (\n -> start (forkOn n) (crunch 4000)) [0, 1] >>= sequence_
      mapM_ waitForProcess neighbours
