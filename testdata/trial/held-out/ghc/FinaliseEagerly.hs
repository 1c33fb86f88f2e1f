-- Planted: after an idle head, a loop forces hundreds of short major collections to run finalisers.
import Control.Exception (evaluate)
import Data.IORef
import qualified Data.Sequence as Seq
import System.Mem (performGC)
import Work

main :: IO ()
main = do
  backlog <- evaluate (Seq.fromList [1 .. 60000 :: Int])
  print (sum backlog)
  sleep 1200
  replicateM_ 500 $ do
    resource <- newIORef ()
    _ <- mkWeakIORef resource (pure ())
    crunch 6
    performGC
  print (Seq.length backlog)
